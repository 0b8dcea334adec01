"""Ilokano heavy-syllable reduplication: kaldiŋ → kalkaldiŋ."""

from benchmarks import corpora

if __name__ == "__main__":
    corpora.main(corpora=["ilokano"])
