"""Credit risk: a calibrated forest, and decisions by cost."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from centrolab.methods.credit.classifier import CreditRiskClassifier

__all__ = ["CreditRiskClassifier"]


def __getattr__(name: str) -> Any:
    # Imported on first use: every model's decision rule lives here too, and needs only NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from centrolab.methods.credit.classifier import CreditRiskClassifier

    return CreditRiskClassifier
