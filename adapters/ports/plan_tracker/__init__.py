"""The tracker that needs no service: plan files, and a record of what became of their tickets."""

from adapters.ports.plan_tracker.port import PlanTracker

__all__ = ["PlanTracker"]
