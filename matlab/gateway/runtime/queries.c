#include "gateway.h"

void underlying_class(const call *c)
{
    give_host(mxCreateString(class_name(to_value(c->arguments[0]).dtype)));
}

void has_no_imaginary_part(const call *c)
{
    give_host(mxCreateLogicalScalar(!is_complex(to_value(c->arguments[0]).dtype)));
}
