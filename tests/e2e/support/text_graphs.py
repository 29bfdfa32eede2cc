"""Writes small graphs as text, with no TensorFlow."""


def node(name, op, *inputs, **attributes):
    fields = [f'name: "{name}"', f'op: "{op}"', *(f'input: "{tensor}"' for tensor in inputs)]
    fields += [f'attr {{ key: "{key}" value {{ {value} }} }}' for key, value in attributes.items()]
    return "node {\n  " + "\n  ".join(fields) + "\n}\n"


def placeholder(name, *dims, dtype="DT_FLOAT"):
    shape = " ".join(f"dim {{ size: {dim} }}" for dim in dims)
    return node(name, "Placeholder", dtype=f"type: {dtype}", shape=f"shape {{ {shape} }}")


def constant(name, value, *dims):
    shape = " ".join(f"dim {{ size: {dim} }}" for dim in dims)
    tensor = f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {shape} }} float_val: {value} }}"
    return node(name, "Const", value=tensor)


def integers(name, *values):
    elements = " ".join(f"int_val: {value}" for value in values)
    shape = f"tensor_shape {{ dim {{ size: {len(values)} }} }}"
    return node(name, "Const", value=f"tensor {{ dtype: DT_INT32 {shape} {elements} }}")


def function(name, result, *nodes, result_type="DT_FLOAT"):
    """Of one float argument, `a`."""
    arguments = 'input_arg { name: "a" type: DT_FLOAT } '
    arguments += f'output_arg {{ name: "r" type: {result_type} }}'
    body = "".join(text.replace("node {", "node_def {", 1) for text in nodes)
    returns = f'ret {{ key: "r" value: "{result}" }}'
    return f'function {{ signature {{ name: "{name}" {arguments} }}\n{body}{returns} }}\n'


def library(*functions):
    return "library {\n" + "".join(functions) + "}\n"


def call(name, callee, argument):
    floats = "list { type: DT_FLOAT }"
    called = f'func {{ name: "{callee}" }}'
    return node(name, "PartitionedCall", argument, Tin=floats, Tout=floats, f=called)


def loop(name, condition, body, start):
    functions = {"cond": f'func {{ name: "{condition}" }}', "body": f'func {{ name: "{body}" }}'}
    return node(name, "While", start, T="list { type: DT_FLOAT }", **functions)
