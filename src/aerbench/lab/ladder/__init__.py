"""What a run of rungs and ablations shows: the hypotheses' verdicts, each module's worth, curves, the depth router."""
