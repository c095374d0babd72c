from itertools import product

import pytest
import torch
from torch.nn import functional

from disfl_stream.models.roles import Role
from disfl_stream.models.tagging import WINDOW_WORDS
from disfl_stream.models.training.heads import CrfLayer


@pytest.fixture
def layer():
    torch.manual_seed(0)
    layer = CrfLayer().requires_grad_(False)
    layer.transitions.normal_()
    return layer


def test_the_crf_layer_agrees_with_a_sum_over_every_path(layer):
    logits, is_word = torch.randn(1, 5, len(Role)), torch.tensor([[True, True, True, False, False]])
    paths = torch.tensor(list(product(Role, repeat=3)))
    before = functional.pad(paths[:, :-1], (1, 0))
    chances = (layer.transitions[before, paths] + logits[0, range(3), paths]).sum(dim=1).softmax(dim=0)

    marginals = (functional.one_hot(paths) * chances[:, None, None]).sum(dim=0)
    assert torch.allclose(layer(logits, is_word, None)[0, :3].softmax(dim=1), marginals, atol=1e-5)
    forced = layer(logits, is_word, functional.pad(paths[[123]], (0, 2)))[0, :3]
    assert torch.isclose(functional.cross_entropy(forced, paths[123], reduction="sum"), -chances[123].log())


def test_the_crf_layer_reaches_across_a_whole_window(layer):
    layer.transitions.copy_(torch.eye(len(Role)) * 30)
    logits = torch.zeros(1, WINDOW_WORDS, len(Role))
    logits[0, -1, Role.EDIT] = 60
    marginals = layer(logits, torch.ones(1, WINDOW_WORDS, dtype=torch.bool), None).softmax(dim=2)
    # The one change of role is as likely at any word.
    assert marginals[0, 0, Role.EDIT].item() == pytest.approx(1 / WINDOW_WORDS, rel=0.01)
