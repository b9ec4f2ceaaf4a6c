from .analysis import analyse as analyse
from .flags import as_script as as_script
from .flags import read_study as read_study
from .metrics import run as run
from .request import read_request as read_request
