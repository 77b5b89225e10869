<?php

namespace Shop;

class Till extends Device
{
    use Logs;
    
    public function __call($name, $arguments) {}
    
    public function ring()
    {
        $this->log();
        parent::log();
        $this->open();
    }
}
