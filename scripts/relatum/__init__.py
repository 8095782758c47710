"""Two studies of relational learning: `adaptation` and `alignment`.

The public Python interface is `relatum.modelling.interface`, for writing a model.
"""
