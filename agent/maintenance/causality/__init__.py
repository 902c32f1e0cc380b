"""The experiment that asks whether the state does anything that its description could not."""
