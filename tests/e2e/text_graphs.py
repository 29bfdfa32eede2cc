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
