"""Bengali echo reduplication: boj → bojʈoj."""

from benchmarks import corpora

if __name__ == "__main__":
    corpora.main(corpora=["bengali"])
