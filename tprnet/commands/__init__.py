"""The subcommands of `tprnet`. They import the rest of the package late, so that `--help` is instant."""
