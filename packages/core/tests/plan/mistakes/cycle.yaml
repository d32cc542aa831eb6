x-loop: &loop [*loop]
