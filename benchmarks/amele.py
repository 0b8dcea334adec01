"""Amele CV reduplication: bagawen → babagawen."""

from benchmarks import corpora

if __name__ == "__main__":
    corpora.main(corpora=["amele"])
