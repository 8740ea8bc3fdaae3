"""One repository as huntaway sees it: where its state lives, its settings and its plans."""
