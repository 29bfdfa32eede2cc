"""Seeded random nets of the layers that run in bands of rows, as TensorFlow graphs."""

import numpy as np
import tensorflow as tf

MAX_SIDE = 120
MIN_SIDE = 10


class Chain:
    """Builds in the default graph, and follows each image's shape, which may be free there."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def weights(self, *shape):
        scale = np.sqrt(np.prod(shape[:-1]))
        return (self.rng.standard_normal(shape) / scale).astype(np.float32)

    def same_conv(self, x, channels):
        size = self.pick(1, 3, 3, 5)
        y = tf.nn.conv2d(x, self.weights(size, size, x.shape[3], channels), 1, "SAME")
        return y + self.weights(channels)

    def conv(self, x):
        filters = self.weights(self.pick(1, 2, 3, 4, 5), self.pick(1, 3), x.shape[3], self.width())
        padding = self.pick("SAME", "VALID", [[0, 0], [2, 1], [0, 1], [0, 0]])
        return tf.nn.relu(tf.nn.conv2d(x, filters, 1, padding))

    def width(self):
        return self.pick(3, 8, 16, 24)

    def dilated_conv(self, x):
        filters = self.weights(3, 3, x.shape[3], self.width())
        return tf.nn.conv2d(x, filters, 1, "SAME", dilations=self.pick(2, 3))

    def separable_conv(self, x):
        x = tf.nn.relu6(tf.nn.conv2d(x, self.weights(1, 1, x.shape[3], 16), 1, "SAME"))
        for _ in range(self.pick(1, 2)):
            size = self.pick(3, 5)
            x = tf.nn.depthwise_conv2d(x, self.weights(size, size, 16, 1), [1] * 4, "SAME")
        return tf.nn.conv2d(x, self.weights(1, 1, 16, 8), 1, "SAME")

    def pool(self, x):
        pool = self.pick(tf.nn.max_pool2d, tf.nn.avg_pool2d)
        return pool(x, self.pick(2, 3), 1, self.pick("SAME", "VALID"))

    def prelu(self, x):
        return tf.nn.relu(x) - self.weights(x.shape[3]) * tf.nn.relu(-x)

    def pad(self, x):
        sides = [[0, 0], [self.pick(0, 1, 4), self.pick(0, 2, 3)], [1, 1], [0, 0]]
        mode = self.pick("REFLECT", "SYMMETRIC", "CONSTANT")
        return tf.pad(x, sides, mode, constant_values=0.5 if mode == "CONSTANT" else 0)

    def crop(self, x):
        return x[:, 2:-1, 1:] if self.pick(0, 1) else tf.slice(x, [0, 1, 0, 0], [-1, -1, -1, 2])

    def residual_block(self, x):
        y = x
        for _ in range(self.pick(1, 2, 5)):
            y = self.same_conv(tf.nn.relu(y), x.shape[3])
        return x + y

    def dense_block(self, x):
        y = tf.concat([x, self.same_conv(x, 8)], 3)
        return tf.concat([self.same_conv(y, 8), x], -1)

    def gate(self, x):
        a, b = tf.split(self.same_conv(x, 16), 2, 3)
        return a * tf.sigmoid(b) + tf.reduce_max(a, 3, keepdims=True)

    def instance_norm(self, x):
        mean, variance = tf.nn.moments(x, [1, 2], keepdims=True)
        return self.same_conv((x - mean) * tf.math.rsqrt(variance + 0.1), 8)

    def channels_first_detour(self, x):
        planes = tf.transpose(x, [0, 3, 1, 2])
        return tf.transpose(tf.nn.softmax(planes[:, :, 1:]), [0, 2, 3, 1])

    def hourglass(self, x):
        low = self.same_conv(tf.nn.max_pool2d(x, 2, 2, "SAME"), 8)
        filters = self.weights(3, 3, x.shape[3], 8)
        return tf.concat([x, tf.nn.conv2d_transpose(low, filters, tf.shape(x), 2)], 3)

    def strided_conv(self, x):
        size = self.pick(1, 3, 4)
        filters = self.weights(size, size, x.shape[3], self.width())
        return tf.nn.conv2d(x, filters, self.pick(2, 2, 3), self.pick("SAME", "VALID"))

    def strided_pool(self, x):
        pool = self.pick(tf.nn.max_pool2d, tf.nn.avg_pool2d)
        return pool(x, self.pick(2, 3), 2, self.pick("SAME", "VALID"))

    def pixel_shuffle(self, x):
        block = self.pick(2, 3)
        y = tf.nn.depth_to_space(self.same_conv(x, 4 * block * block), block)
        return tf.nn.space_to_depth(self.same_conv(y, 4), block) if self.pick(0, 0, 1) else y

    def transposed_conv(self, x):
        size, stride, padding = (
            self.pick(1, 2, 3, 4, 9),
            self.pick(2, 3),
            self.pick("SAME", "VALID"),
        )
        extra = max(size - stride, 0) if padding == "VALID" else 0
        sides = tf.shape(x)[1:3] * stride + extra
        shape = tf.concat([tf.shape(x)[:1], sides, [8]], 0)
        filters = self.weights(size, size, 8, x.shape[3])
        y = tf.nn.conv2d_transpose(x, filters, shape, stride, padding)
        return tf.ensure_shape(y, [None, None, None, 8])

    def upsample(self, x):
        size = tf.shape(x)[1:3] * self.pick(2, 2, 3, 4)
        resize = self.pick(*self.resizes)
        centers = self.pick({}, {"half_pixel_centers": True}, {"align_corners": True})
        return resize(images=x, size=size, **centers)

    resizes = (
        tf.raw_ops.ResizeNearestNeighbor,
        tf.raw_ops.ResizeBilinear,
        tf.raw_ops.ResizeBicubic,
    )

    def level_layers(self):
        return (
            *(self.conv, self.dilated_conv, self.separable_conv, self.pool, self.prelu, self.pad),
            *(self.crop, self.residual_block, self.dense_block, self.gate, self.instance_norm),
            *(self.channels_first_detour, self.hourglass),
        )

    def next_layer(self, side):
        layers = self.level_layers() if side >= MIN_SIDE else ()
        if side >= 3 * MIN_SIDE:
            layers += (self.strided_conv, self.strided_pool) * 2
        if side * 4 <= MAX_SIDE:
            layers += (self.pixel_shuffle, self.transposed_conv, self.upsample) * 2
        return self.pick(*layers)

    def build(self, session, x, image):
        """Gives the outputs: the last layer's, and at times one from the middle."""
        y = self.same_conv(x, self.width())
        images = []
        for _ in range(self.pick(3, 5, 7)):
            side = min(session.run(tf.shape(y), {x: image})[1:3])
            y = self.next_layer(side)(y)
            images.append(y)
        outputs = [self.same_conv(y, 3), *self.pick([], [], [images[1]])]
        return [tf.identity(output, f"y{i}") for i, output in enumerate(outputs)]


class IntegerChain(Chain):
    """Of the layers that LiteRT's converter quantizes."""

    resizes = Chain.resizes[:2]

    def level_layers(self):
        return (
            *(self.conv, self.dilated_conv, self.separable_conv, self.pool, self.prelu),
            *(self.pad, self.crop, self.residual_block, self.dense_block, self.hourglass),
        )
