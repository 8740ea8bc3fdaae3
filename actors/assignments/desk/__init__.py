"""The actors that see an assignment through: the desk, its workers and its checks."""
