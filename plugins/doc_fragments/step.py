"""Documentation that the internal step modules share."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  step:
    description: The step.
    type: str
    required: true
  request:
    description: The plan's work, and the terms of the run.
    type: dict
    required: true
attributes:
  check_mode:
    description: Only the steps that read run in check mode.
    support: partial
    details: The step V(inspect) tells what the others would do.
"""
