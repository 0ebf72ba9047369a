from ._model_file import load_model as load_model
from ._model_file import save_model as save_model
from ._reader import read_mixtures as read_mixtures
