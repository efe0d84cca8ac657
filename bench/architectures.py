"""Standard ImageNet classifiers, whose weights `netc convert --random-weights` draws from their fillers."""

from collections.abc import Callable

from caffe_net import Net

BEFORE_RELU = {"type": "msra"}  # Keeps the size of the values from layer to layer.
LINEAR = {"type": "xavier"}
BIAS = {"type": "gaussian", "std": 0.02}


def rectified(net: Net, name: str, x: str, outputs: int, size: int, stride: int = 1, **fields: object) -> str:
    return net.relu(
        net.convolution(name, x, outputs, size, stride, weight_filler=BEFORE_RELU, bias_filler=BIAS, **fields)
    )


def normalized(net: Net, name: str, x: str, outputs: int, size: int, stride: int = 1, group: int = 1) -> str:
    y = net.convolution(name, x, outputs, size, stride, group=group, bias_term=False, weight_filler=BEFORE_RELU)
    return net.relu(net.batch_norm(f"{name}.bn", y))


def lrn(net: Net, x: str) -> str:
    return net.layer(f"{x}.lrn", "LRN", x, lrn_param={"local_size": 5, "alpha": 1e-4, "beta": 0.75})


def halve(net: Net, x: str, size: int = 3) -> str:
    return net.pool(f"{x}.pool", x, "MAX", size, 2)


def classify(net: Net, x: str, hidden: tuple[int, ...] = ()) -> None:
    for number, outputs in enumerate(hidden):
        x = net.relu(net.inner_product(f"fc{number}", x, outputs, weight_filler=BEFORE_RELU, bias_filler=BIAS))
    x = x if hidden else net.global_average("average", x)
    net.layer("prob", "Softmax", net.inner_product("scores", x, 1000, weight_filler=LINEAR, bias_filler=BIAS))


def alexnet(net: Net) -> None:
    x = halve(net, lrn(net, rectified(net, "conv1", net.input([1, 3, 227, 227]), 96, 11, 4, pad=[0])))
    x = halve(net, lrn(net, rectified(net, "conv2", x, 256, 5, group=2)))
    for name, outputs, group in (("conv3", 384, 1), ("conv4", 384, 2), ("conv5", 256, 2)):
        x = rectified(net, name, x, outputs, 3, group=group)
    classify(net, halve(net, x), (4096, 4096))


def vgg16(net: Net) -> None:
    x = net.input([1, 3, 224, 224])
    for stage, (outputs, layers) in enumerate(((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))):
        for index in range(layers):
            x = rectified(net, f"conv{stage}.{index}", x, outputs, 3)
        x = halve(net, x, 2)
    classify(net, x, (4096, 4096))


def googlenet(net: Net) -> None:
    # The outputs of: the 1x1; the 3x3's reduction, and itself; the same for the 5x5; the pooling's projection.
    stages = (
        ((64, 96, 128, 16, 32, 32), (128, 128, 192, 32, 96, 64)),
        (
            (192, 96, 208, 16, 48, 64),
            (160, 112, 224, 24, 64, 64),
            (128, 128, 256, 24, 64, 64),
            (112, 144, 288, 32, 64, 64),
            (256, 160, 320, 32, 128, 128),
        ),
        ((256, 160, 320, 32, 128, 128), (384, 192, 384, 48, 128, 128)),
    )
    x = lrn(net, halve(net, rectified(net, "conv1", net.input([1, 3, 224, 224]), 64, 7, 2)))
    x = lrn(net, rectified(net, "conv3", rectified(net, "conv2", x, 64, 1), 192, 3))
    for stage, modules in enumerate(stages):
        x = halve(net, x)
        for index, (one, before_three, three, before_five, five, projected) in enumerate(modules):
            name = f"inception{stage}.{index}"
            branches = (
                rectified(net, f"{name}.1x1", x, one, 1),
                rectified(net, f"{name}.3x3", rectified(net, f"{name}.to3x3", x, before_three, 1), three, 3),
                rectified(net, f"{name}.5x5", rectified(net, f"{name}.to5x5", x, before_five, 1), five, 5),
                rectified(net, f"{name}.project", net.pool(f"{name}.max", x, "MAX", 3, 1, pad=1), projected, 1),
            )
            x = net.layer(name, "Concat", *branches)
    classify(net, x)


def squeezenet_v1_1(net: Net) -> None:
    x = rectified(net, "conv1", net.input([1, 3, 227, 227]), 64, 3, 2, pad=[0])
    for stage, widths in enumerate(((16, 16), (32, 32), (48, 48, 64, 64))):
        x = halve(net, x)
        for index, width in enumerate(widths):
            name = f"fire{stage}.{index}"
            x = rectified(net, f"{name}.squeeze", x, width, 1)
            x = net.layer(name, "Concat", *(rectified(net, f"{name}.{size}", x, 4 * width, size) for size in (1, 3)))
    net.layer("prob", "Softmax", net.global_average("average", rectified(net, "scores", x, 1000, 1)))


def mobilenet_v1(net: Net) -> None:
    inputs = 32
    x = normalized(net, "conv1", net.input([1, 3, 224, 224]), inputs, 3, 2)
    for index, outputs in enumerate((64, 128, 128, 256, 256, *[512] * 6, 1024, 1024)):
        x = normalized(net, f"depthwise{index}", x, inputs, 3, 2 if index > 0 and outputs > inputs else 1, inputs)
        x = normalized(net, f"pointwise{index}", x, outputs, 1)
        inputs = outputs
    classify(net, x)


def mobilenet_v2(net: Net) -> None:
    inputs = 32
    x = normalized(net, "conv1", net.input([1, 3, 224, 224]), inputs, 3, 2)
    for stage, (outputs, blocks, stride) in enumerate(
        ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
    ):
        for index in range(blocks):
            name = f"block{stage}.{index}"
            width = 6 * inputs if stage > 0 else inputs
            y = normalized(net, f"{name}.expand", x, width, 1) if stage > 0 else x
            y = normalized(net, f"{name}.depthwise", y, width, 3, stride if index == 0 else 1, width)
            y = net.convolution(f"{name}.project", y, outputs, 1, weight_filler=LINEAR)
            x = net.layer(name, "Eltwise", x, y) if index > 0 else y
            inputs = outputs
    classify(net, normalized(net, "last", x, 1280, 1))


def densenet121(net: Net) -> None:
    def activated(name: str, x: str) -> str:  # Not in place, since later layers read x too.
        y = net.layer(f"{name}.bn", "BatchNorm", x)
        return net.relu(net.in_place(f"{name}.scale", "Scale", y, scale_param={"bias_term": True}))

    channels, growth = 64, 32
    x = halve(net, normalized(net, "conv1", net.input([1, 3, 224, 224]), channels, 7, 2))
    for stage, layers in enumerate((6, 12, 24, 16)):
        if stage > 0:
            name = f"transition{stage}"
            channels //= 2
            x = net.convolution(name, activated(name, x), channels, 1, weight_filler=BEFORE_RELU)
            x = net.pool(f"{name}.pool", x, "AVE", 2, 2)
        for index in range(layers):
            name = f"dense{stage}.{index}"
            y = normalized(net, f"{name}.1x1", activated(name, x), 4 * growth, 1)
            x = net.layer(name, "Concat", x, net.convolution(f"{name}.3x3", y, growth, 3, weight_filler=BEFORE_RELU))
            channels += growth
    classify(net, activated("last", x))


SEEDED: dict[str, Callable[[Net], None]] = {
    build.__name__: build
    for build in (alexnet, densenet121, googlenet, mobilenet_v1, mobilenet_v2, squeezenet_v1_1, vgg16)
}
