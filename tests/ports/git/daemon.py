"""Serves one pickled request in a process of its own, for a test to kill."""

import pickle
import sys

import trio

if __name__ == "__main__":
    yard, request = pickle.load(sys.stdin.buffer)
    trio.run(yard, request)
