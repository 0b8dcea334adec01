"""An analysis in the forms that other tools and papers take. Nothing here needs torch."""
