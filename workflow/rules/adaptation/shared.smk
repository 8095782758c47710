# What shards share, for encoders and stimuli other than the paper's.


# The user's images, or one feature's values, as an array.
use rule network_step as load_images with:
    output:
        "results/adaptation/_shared/{kind}/{key}.npy",
    log:
        "logs/adaptation/_shared/load_{kind}/{key}.log",
    wildcard_constraints:
        kind="images|values",
    resources:
        mem_mb=growing(4000),
        runtime=minutes(30),
    params:
        job=from_wildcards(SHARED.load_images),


# A pretrained model from Hugging Face.
use rule network_step as fetch_backbone with:
    output:
        "results/adaptation/_shared/backbones/{key}/config.json",
        "results/adaptation/_shared/backbones/{key}/model.safetensors",
    log:
        "logs/adaptation/_shared/fetch_backbone/{key}.log",
    conda:
        env("backbone")
    resources:
        mem_mb=growing(1000),
        runtime=minutes(30),
    params:
        job=from_wildcards(SHARED.fetch_backbone),


# Try an encoder, and say what its networks will cost.
use rule network_step as time_encoder with:
    input:
        ancient(from_wildcards(SHARED.timing_inputs)),
    output:
        "results/adaptation/_shared/timings/{key}.json",
    log:
        "logs/adaptation/_shared/time_encoder/{key}.log",
    conda:
        from_wildcards(SHARED.env)
    resources:
        mem_mb=growing(SHARED.memory),
        runtime=minutes(10),
        gpu=from_wildcards(SHARED.gpus),
    params:
        job=from_wildcards(SHARED.time_encoder),


# A frozen encoder's view of a part of a fixed pool of images.
use rule network_step as embed_pool with:
    input:
        ancient(from_wildcards(SHARED.embedding_inputs)),
    output:
        "results/adaptation/_shared/embeddings/{key}-{first}{revision}.json",
        "results/adaptation/_shared/embeddings/{key}-{first}{revision}.npy",
    log:
        "logs/adaptation/_shared/embed_pool/{key}-{first}{revision}.log",
    conda:
        from_wildcards(SHARED.env)
    resources:
        mem_mb=growing(SHARED.memory),
        runtime=minutes(SHARED.embedding_effort),
        gpu=from_wildcards(SHARED.gpus),
    params:
        job=from_wildcards(SHARED.embed_pool),
