/* What /etc/eks/max-pods-calculator.sh answers, for the command and for the script reader. */
#pragma once

#include "nodeboot/spec/facts.h"

typedef struct {
    const char *instance_type; /* NULL for the machine's own */
    int64_t max_interfaces;
    bool custom_networking, prefix_delegation, is_uncapped;
} MaxPodsQuestion;

/* Whether a variable of the caller's stands for one of the options. */
bool max_pods_uses_variable(const char *name);

/* `arguments` are those after the program's name, and `environment` is a map of strings, or NULL.
 * False where the program fails with its usage. */
bool max_pods_parse(const Strings *arguments, const Doc *environment,
                    MaxPodsQuestion *ret_question);

/* The program prints the number and a newline. `facts` are of the instance type that they name; for
 * what they lack, and for another type, there is the built-in table. False if only EC2 can tell. */
bool max_pods_answer(const MaxPodsQuestion *question, const Facts *facts, int64_t *ret_pods);
