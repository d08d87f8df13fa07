"""Within one run, a step of the model's fit is made once for the same inputs."""

import pickle
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from monograde.models.policy import sampler


@contextmanager
def shared_fits(folder):
    """Many tests build the same project, and each command that opens one fits it from the start.

    The key is all that the step is given, its random numbers too, so no result changes.
    """
    learn = sampler.learn

    def once(*given):
        kept = Path(folder, sha256(pickle.dumps(given)).hexdigest())
        if not kept.exists():
            draft = kept.with_name(uuid4().hex)  # another thread may be making the same
            draft.write_bytes(pickle.dumps(learn(*given)))
            draft.replace(kept)
        return pickle.loads(kept.read_bytes())

    with patch.object(sampler, "learn", once):
        yield
