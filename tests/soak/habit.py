"""What goes on beside a run: the user, the teammate and the look at herdr's tabs."""

import threading


class Habits:
    """Repeats each in a thread. If one breaks, so does the soak, which would else test less."""

    def __init__(self, seconds, *habits):
        self._seconds, self._errors = seconds, []
        self._stopping = threading.Event()
        self._threads = [threading.Thread(target=self._repeat, args=[each]) for each in habits]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        self.check()

    def check(self):
        if self._errors:
            raise self._errors.pop(0)

    def _repeat(self, habit):
        try:
            while not self._stopping.wait(self._seconds):
                habit()
        except Exception as error:
            self._errors.append(error)
