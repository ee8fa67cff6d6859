"""The parts of the penguins page that the worker can run. host/analysis/ has the rest."""
