"""The RNN encoder-decoders that Nelson et al. test on reduplication."""

from tprnet.baselines.encoder_decoder import EncoderDecoder

__all__ = ["EncoderDecoder"]
