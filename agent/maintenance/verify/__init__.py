"""Checks all that a persona has stored, from each store's own part."""

from agent.maintenance.verify.verdict import Verdict, repair_transcripts, row_faults, verdict_on

__all__ = ["Verdict", "repair_transcripts", "row_faults", "verdict_on"]
