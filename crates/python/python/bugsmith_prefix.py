"""Lets a function's tests judge a prefix alone. `probes.rs` puts this text in front of them.

A call that reaches a probe gets the reference's answer, as the best completion would give it. So
the tests fail only where the prefix has decided the answer by itself.
"""


def __probe_prefix__(names: "dict[str, object]", reference_source: str, entry_point: str) -> None:
    """Replaces the entry point among the program's `names`, and defines what the probes call."""
    import copy

    class ProbeReached(BaseException):
        pass

    was_reached = False

    def reach(*arguments: object, **keywords: object) -> object:
        # The prefix may catch the exception, so the flag is what counts.
        nonlocal was_reached
        was_reached = True
        raise ProbeReached

    reference_names = {"__name__": "reference"}
    exec(reference_source, reference_names)
    reference = eval(entry_point, reference_names)
    try:
        prefix = eval(entry_point, names)
    except NameError:
        prefix = reach

    def is_left_open(arguments: "tuple[object, ...]", keywords: "dict[str, object]") -> bool:
        nonlocal was_reached
        was_reached = False
        # The reference must not see what the prefix does to the arguments.
        arguments, keywords = copy.deepcopy((arguments, keywords))
        try:
            prefix(*arguments, **keywords)
        except BaseException as error:
            # Appended lines could still define a global name.
            if was_reached or type(error) is NameError:
                return True
            raise
        return was_reached

    def candidate(*arguments: object, **keywords: object) -> object:
        # A call within the prefix must not get the reference's answer.
        names[entry_point] = prefix
        try:
            answering = reference if is_left_open(arguments, keywords) else prefix
            return answering(*arguments, **keywords)
        finally:
            names[entry_point] = candidate

    # The tests replace an entry point that is named `check`, so the candidate has a second name.
    names[entry_point] = names["__candidate__"] = candidate
    names["__reached__"] = reach
