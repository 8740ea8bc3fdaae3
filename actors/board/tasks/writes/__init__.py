"""The ops of a batch, and the batch that runs them."""
