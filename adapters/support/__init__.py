"""What every adapter may use: errors, text, processes, locks and small files."""
