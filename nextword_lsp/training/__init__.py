"""Model training, one module per stage: encode, select words, count, smooth, prune."""
