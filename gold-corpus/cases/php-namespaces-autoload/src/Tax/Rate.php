<?php

namespace Shop\Tax;

class Rate
{
    public static function of() {}
}
