# Looks at arguments whose presence alone decides a rule.
package baseline.optional

import data.tfpolicy as tf

# The argument is sure to have a value. A variable with no value may be null, so it is listed as an unknown instead.
given(block, name) if {
	not tf.unset(block, name)
	_never_null(block.config[name])
}

# Reading `value` would list what a provider computes as an unknown, so it is asked last.
_never_null(attribute) if {
	some source in attribute.references
	not startswith(source, "var.")
} else if {
	attribute.value != null
}
