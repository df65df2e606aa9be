"""An and Ko's method: a pair is as good as its likeness to the nearest gold pair.

Jaehyun An and Youngjoong Ko, "Semi-automatic Expansion for a Chatting Corpus Based on Similarity
Measure Using Utterance Embedding by CNN".
"""
