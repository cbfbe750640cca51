from surveyapp import compat

__version__ = "1.1.0"

compat.install()
