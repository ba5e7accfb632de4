#pragma once

#include "nodeboot/doc/doc.h"

/* The root's content. Children named `item` make a list, others a map. Names lose their namespace's
 * prefix. NULL if it is malformed. */
Doc *xml_parse(Arena *arena, Bytes text);
