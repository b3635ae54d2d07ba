"""The paper's simulation studies, and how like recorded people the motor models move."""
