"""What was learned, in words, derivations and pictures. An `Analysis` and a `Derivation` need no torch."""
