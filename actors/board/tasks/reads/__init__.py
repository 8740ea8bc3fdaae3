"""Pure functions for the selects of the tools that read. They raise `RefusalError`."""
