"""With no flags, forge picks the prediction of a training graph. No node here has a name."""

import pytest
from hints import suggestions
from text_graphs import constant, node, placeholder
from tf_cases import floats


@pytest.fixture(scope="module")
def tf():
    import tensorflow

    return tensorflow


class Net:
    """Builds TF1 graphs. Each method gives the prediction and the loss."""

    def __init__(self, tf):
        self.tf, self.v1 = tf, tf.compat.v1
        self.x = self.v1.placeholder(tf.float32, [None, 4])
        self.weights = []

    def variable(self, *shape):
        self.weights.append(self.v1.Variable(floats(*shape), use_resource=False))
        return self.weights[-1]

    def dense(self, x, units):
        return self.tf.matmul(x, self.variable(x.shape[1], units)) + self.variable(units)

    def network(self, units):
        return self.dense(self.tf.nn.relu(self.dense(self.x, 5)), units)

    def labels(self, *shape, dtype="float32"):
        return self.v1.placeholder(dtype, [None, *shape])

    def accuracy(self, scores, labels):
        tf = self.tf
        hits = tf.equal(tf.argmax(scores, 1), tf.argmax(labels, 1))
        return tf.reduce_mean(tf.cast(hits, tf.float32))

    def linear_regression(self):
        y = self.x * self.variable(1) + self.variable(1)
        return y, self.tf.reduce_sum(self.tf.pow(y - self.labels(4), 2)) / 20

    def scaled_regression(self):
        y = 2 * self.tf.atan(self.network(1))
        penalty = self.tf.add_n([self.tf.nn.l2_loss(w) for w in self.weights])
        return y, self.tf.reduce_mean(self.tf.square(self.labels(1) - y)) + 0.01 * penalty

    def squeezed_huber(self):
        y = self.tf.squeeze(self.network(1), 1)
        return y, self.v1.losses.huber_loss(self.labels(), y)

    def library_losses_and_metrics(self):
        y, labels = self.network(2), self.labels(2)
        self.v1.metrics.mean_absolute_error(labels, y)
        losses = self.v1.losses
        return y, losses.mean_squared_error(labels, y) + losses.absolute_difference(labels, y)

    def loss_for_each_example(self):
        y = self.network(2)
        return y, self.tf.reduce_sum(self.tf.square(y - self.labels(2)), 1)

    def clipped_cross_entropy(self):
        tf = self.tf
        y, labels = tf.nn.softmax(self.network(3)), self.labels(3)
        self.accuracy(y, labels)
        terms = labels * tf.math.log(tf.clip_by_value(y, 1e-9, 1))
        return y, tf.reduce_mean(-tf.reduce_sum(terms, 1))

    def fused_cross_entropy(self):
        y, labels = self.network(3), self.labels(3)
        self.v1.summary.scalar("accuracy", self.accuracy(y, labels))
        self.v1.summary.scalar("largest", self.tf.reduce_max(y))
        return y, self.tf.reduce_mean(self.tf.nn.softmax_cross_entropy_with_logits(labels, y))

    def softmax_beside_the_loss(self):
        logits, labels = self.network(3), self.labels(dtype="int32")
        self.tf.nn.in_top_k(labels, logits, 2)
        return self.tf.nn.softmax(logits), self.v1.losses.sparse_softmax_cross_entropy(
            labels, logits
        )

    def sigmoid_cross_entropy(self):
        tf = self.tf
        y, labels = self.network(1), self.labels(1)
        tf.reduce_mean(tf.cast(tf.equal(tf.cast(y > 0, tf.float32), labels), tf.float32))
        return y, tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, y))

    def logistic_regression(self):
        log = self.tf.math.log
        y, labels = self.tf.sigmoid(self.dense(self.x, 1)), self.labels(1)
        return y, -self.tf.reduce_mean(labels * log(y + 1e-7) + (1 - labels) * log(1 - y))

    def hinge(self):
        y = self.dense(self.x, 1)
        margins = self.tf.maximum(0.0, 1 - y * self.labels(1))
        return y, self.tf.reduce_mean(margins) + self.tf.reduce_sum(self.tf.abs(self.weights[0]))

    def autoencoder(self):
        code = self.tf.tanh(self.dense(self.x, 2))
        y = self.dense(code, 4)
        error = self.tf.reduce_mean(self.tf.square(y - self.x))
        return y, error + self.tf.reduce_sum(self.tf.abs(code))

    def two_heads_with_learnt_loss_weights(self):
        tf = self.tf
        hidden = tf.nn.relu(self.dense(self.x, 5))
        heads = [self.dense(hidden, 2), tf.sigmoid(self.dense(hidden, 2))]
        errors = [tf.reduce_mean(tf.abs(head - self.labels(2))) for head in heads]
        return heads, errors[0] + errors[1] * tf.exp(self.variable(1))

    def batch_statistics_and_leftover_sizes(self):
        tf = self.tf
        hidden = self.dense(self.x, 5)
        mean, variance = tf.nn.moments(hidden, [0])
        average = self.v1.Variable(floats(5), trainable=False, use_resource=False)
        self.v1.assign_sub(average, (average - mean) * 0.1)
        y = self.dense((hidden - mean) * tf.math.rsqrt(variance + 1e-3), 2)
        tf.shape(y)[0] * tf.size(hidden)
        return y, tf.sqrt(tf.reduce_mean(tf.math.squared_difference(y, self.labels(2))))

    def policy_gradient(self):
        tf = self.tf
        y = tf.nn.softmax(self.network(3))
        chosen = tf.reduce_sum(y * tf.one_hot(self.labels(dtype="int32"), 3), 1)
        return y, -tf.reduce_mean(tf.math.log(chosen) * self.labels())


HELPERS = {"variable", "dense", "network", "labels", "accuracy"}
NETS = [name for name in vars(Net) if not name.startswith("_") and name not in HELPERS]


def frozen(tf, graph_def):
    """As TF1's tool does it, but with every node left in."""
    values = {n.name: n for n in graph_def.node}
    kept = tf.compat.v1.GraphDef()
    for each in graph_def.node:
        if each.op == "VariableV2" and f"{each.name}/initial_value" in values:
            kept.node.append(values[f"{each.name}/initial_value"])
            kept.node[-1].name = each.name
        elif each.op != "Assign":
            kept.node.append(each)
    return kept


def chosen(forge, graph):
    # A graph with no checkpoint cannot be built, but its ports are still shown.
    summary = forge.json("inspect", "--graph", graph, status=None)
    return [[port["name"] for port in summary[side]] for side in ("inputs", "outputs")]


@pytest.mark.parametrize("form", ["with_optimiser", "without_optimiser", "frozen"])
@pytest.mark.parametrize("name", NETS)
def test_the_default_output_is_the_prediction_not_the_loss(forge, tf, tmp_path, name, form):
    with tf.Graph().as_default() as graph:
        net = Net(tf)
        predictions, loss = getattr(net, name)()
        if form == "with_optimiser":
            rate = net.v1.placeholder(tf.float32, [])
            net.v1.train.AdamOptimizer(rate).minimize(loss)
    graph_def = frozen(tf, graph.as_graph_def()) if form == "frozen" else graph.as_graph_def()
    (tmp_path / "model.pb").write_bytes(graph_def.SerializeToString())
    outputs = [tensor.op.name for tensor in tf.nest.flatten(predictions)]
    assert chosen(forge, tmp_path / "model.pb") == [[net.x.op.name], outputs]


INFERENCE = {
    "a masked result": lambda tf, net: net.network(2) * net.labels(2),
    "an anomaly score": lambda tf, net: tf.reduce_mean(tf.square(net.network(4) - net.x), 1),
    "one mean score": lambda tf, net: tf.reduce_mean(tf.sigmoid(net.network(1))),
    "a class": lambda tf, net: tf.argmax(net.network(3), 1),
    "a temperature": lambda tf, net: tf.nn.softmax(net.network(3) / net.labels(1)),
    "log probabilities": lambda tf, net: tf.math.log(tf.nn.softmax(net.network(3))),
}


@pytest.mark.parametrize("name", INFERENCE)
def test_a_result_that_only_resembles_a_loss_is_a_default_output(forge, tf, tmp_path, name):
    with tf.Graph().as_default() as graph:
        result = INFERENCE[name](tf, Net(tf))
    (tmp_path / "model.pb").write_bytes(graph.as_graph_def().SerializeToString())
    assert chosen(forge, tmp_path / "model.pb")[1] == [result.op.name]


def test_an_unused_size_op_does_not_hide_the_default_output(forge, tmp_path):
    graph = placeholder("x", -1, 2) + constant("w", 1, 2, 2) + node("y", "MatMul", "x", "w")
    (tmp_path / "model.pbtxt").write_text(graph + node("count", "Size", "y"))
    assert chosen(forge, tmp_path / "model.pbtxt") == [["x"], ["y"]]


def test_an_old_placeholder_has_the_shape_that_was_recorded(forge, tmp_path):
    recorded = "list { shape { dim { size: -1 } dim { size: 4 } } }"
    x = node("x", "Placeholder", dtype="type: DT_FLOAT", shape="shape {}", _output_shapes=recorded)
    (tmp_path / "model.pbtxt").write_text(x + node("y", "Neg", "x") + "versions { producer: 21 }")
    assert forge.json("inspect", "--graph", tmp_path / "model.pbtxt")["inputs"][0]["shape"] == [
        -1,
        4,
    ]


def test_a_signature_with_no_outputs_is_refused(forge, tf, tmp_path):
    spec = [tf.TensorSpec([2], name="x")]
    functions = {"act": lambda x: -x, "start": lambda x: {}}
    signatures = {key: tf.function(f, input_signature=spec) for key, f in functions.items()}
    tf.saved_model.save(tf.Module(), str(tmp_path), signatures)
    refusal = forge("inspect", "--graph", tmp_path, "--signature=start", status=1).stderr
    assert "signature 'start' has no outputs" in refusal
    (other,) = suggestions(refusal)
    assert forge.json("inspect", "--graph", tmp_path, *other)["signature"] == "act"
