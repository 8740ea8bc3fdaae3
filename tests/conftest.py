import signal

from hypothesis import HealthCheck, settings

# Each run tries the same examples, but for `pytest -m hypothesis --hypothesis-profile=fuzz`.
_PATIENT = settings(deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow])
settings.register_profile("quick", _PATIENT, derandomize=True, max_examples=100)
settings.register_profile("fuzz", _PATIENT, derandomize=False, max_examples=4_000, print_blob=True)
settings.load_profile("quick")


def pytest_configure():
    # A shell's background job ignores Ctrl+C, and so would the commands that tests interrupt.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
