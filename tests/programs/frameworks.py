"""Launches that fail inside a framework. Usage: frameworks.py attention|pdist|cupy"""

import sys


def attention():
    import torch
    from torch.nn.attention import SDPBackend, sdpa_kernel

    heads = torch.randn(70000, 1, 8, 64, device="cuda", dtype=torch.half)
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)


def pdist():
    import torch

    torch.pdist(torch.randn(70000, 2, device="cuda"))


def cupy():
    from cupy import RawKernel

    touch = RawKernel('extern "C" __global__ void touch() {}', "touch")
    touch((1,), (32,), (), shared_mem=65536)


{"attention": attention, "pdist": pdist, "cupy": cupy}[sys.argv[1]]()
