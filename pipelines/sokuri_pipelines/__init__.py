"""Spam filtering, spelling correction and pair mining as a library: a batch in, a batch out."""
