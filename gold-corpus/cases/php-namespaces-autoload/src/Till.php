<?php

namespace Shop;

use Monolog\Logger;
use Shop\Tax\Rate as Vat;

class Till
{
    public function ring(Logger $log)
    {
        Vat::of();
        Rate::of();
        $log->info();
    }
}
