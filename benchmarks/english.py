"""English total and shm-reduplication: talk → talktalk, talkshmalk."""

from benchmarks import corpora

if __name__ == "__main__":
    corpora.main(corpora=["english", "english-shm"])
