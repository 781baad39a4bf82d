import { Type } from 'stillwell';

export const Order = Type.Object({ id: Type.Integer(), item: Type.String() });
export const Address = Type.Object({ street: Type.String(), city: Type.String() });
export const Shipment = Type.Object({ order: Order, address: Address });
