from surveyapp import compat

__version__ = "1.0.0"

compat.install()
