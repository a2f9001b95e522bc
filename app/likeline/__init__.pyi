from likeline.api.errors import FitError as FitError
from likeline.api.errors import UsageError as UsageError
from likeline.api.fit_result import Estimate as Estimate
from likeline.api.fit_result import FitResult as FitResult
from likeline.api.function import fit as fit

__version__: str
