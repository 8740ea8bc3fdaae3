"""When the work will be done, from many simulated runs of it."""
