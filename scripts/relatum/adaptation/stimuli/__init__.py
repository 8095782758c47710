"""Pairs of images: their features, then their pixels."""
