"""The tracker that needs no service: plan files, and a ledger of what became of their tickets."""

from adapters.plans.tracker.port import PlanTracker, look_up

__all__ = ["PlanTracker", "look_up"]
