<?php

namespace Shop;

class Rate
{
    public static function of() {}
}
