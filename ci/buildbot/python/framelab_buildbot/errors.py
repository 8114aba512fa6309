"""The one error that steps turn into a failed build."""


class FleetError(Exception):
    """Something that a person must fix. The first line becomes the step's summary."""
