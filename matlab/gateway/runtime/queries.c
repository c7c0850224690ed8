#include "gateway.h"

void underlying_class(const call *c)
{
    give_host(mxCreateString(class_name(to_value(c->arguments[0]).dtype)));
}

void has_dtype_among(const call *c)
{
    give_host(mxCreateLogicalScalar(c->variant >> to_value(c->arguments[0]).dtype & 1));
}
